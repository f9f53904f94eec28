"""LightGBM, CatBoost and ridge regression, with their defaults and on one thread.

Each takes tables whose last column is the target. It predicts numbers or, for a target of text, the
probability of each class in sorted order.
"""

import importlib
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from accuracy_tables import Frame, Numbers


@dataclass
class Outcome:
    predictions: Numbers
    seconds: float  # to train


def has_classes(table: Frame) -> bool:
    return bool(table.dtypes.iloc[-1].kind == "O")


def symbol_columns(table: Frame) -> list[str]:
    return [name for name in table.columns[:-1] if table[name].dtype.kind == "O"]


def outcome_of(model: Any, train: Frame, test: Frame, **options: Any) -> Outcome:
    start = time.perf_counter()
    model.fit(train.iloc[:, :-1], train.iloc[:, -1], **options)
    seconds = time.perf_counter() - start
    predict = model.predict_proba if has_classes(train) else model.predict
    return Outcome(predict(test.iloc[:, :-1]), seconds)


def catboost(train: Frame, test: Frame) -> Outcome:
    package = importlib.import_module("catboost")
    kind = package.CatBoostClassifier if has_classes(train) else package.CatBoostRegressor
    model = kind(thread_count=1, verbose=False, allow_writing_files=False)
    return outcome_of(model, train, test, cat_features=symbol_columns(train))


def lightgbm(train: Frame, test: Frame, stem: Path | None = None) -> Outcome:
    """With `stem`, it leaves the files that lightgbm_peer.cpp reads."""
    package = importlib.import_module("lightgbm")
    kind = package.LGBMClassifier if has_classes(train) else package.LGBMRegressor
    model = kind(n_jobs=1, verbose=-1)
    symbols = symbol_columns(train)
    train, test = train.copy(), test.copy()
    for name in symbols:
        codes = {symbol: code for code, symbol in enumerate(sorted(set(train[name])))}
        train[name], test[name] = train[name].map(codes), test[name].map(codes)
    outcome = outcome_of(model, train, test, categorical_feature=symbols)
    if stem:
        model.booster_.save_model(f"{stem}.lightgbm")
        test.iloc[:1000, :-1].to_numpy(numpy.float32).ravel().tofile(f"{stem}.inputs")
    return outcome


def ridge(train: Frame, test: Frame) -> Outcome:
    """On standardised numbers and one-hot symbols, with its penalty chosen by leave-one-out."""
    compose, linear, pipeline, preprocessing = (
        importlib.import_module(f"sklearn.{name}")
        for name in ("compose", "linear_model", "pipeline", "preprocessing")
    )
    encoder = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(sparse_output=False), symbol_columns(train)),
        remainder=preprocessing.StandardScaler(),
    )
    model = pipeline.make_pipeline(encoder, linear.RidgeCV(numpy.logspace(0, 6, 13)))
    return outcome_of(model, train, test)
