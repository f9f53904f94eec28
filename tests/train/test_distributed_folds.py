"""`learn`, `walk`, `tune` and the options that they brought to `fit`, on several ranks."""

import harness
import ranks

COMMON = harness.load("helpers/tables/distributed.q")
WALKS = harness.load("train/distributed_folds/walks.q")

FITS = harness.load("train/distributed_folds/fits.q")


class Folds(ranks.Case):
    def test_ranks_share_the_folds(self):
        self.run_ranks([COMMON, WALKS])

    def test_batches_by_key_and_pooled_encodings(self):
        self.run_ranks([COMMON, FITS])


if __name__ == "__main__":
    harness.main()
