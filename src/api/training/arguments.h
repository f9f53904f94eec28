// Reading the arguments that several of the training functions share.
#pragma once

#include "api/call.h"

namespace kiln::api {

// The next argument, which must be a model.
train::ModelPointer next_model(Call& call, Reader& arguments);
// The model, for a function that takes no other argument.
train::ModelPointer lone_model(Call& call, View x);
// The first argument of a call that reads objects. The lock is raised if evaluation would write.
train::ModelPointer model_to_evaluate(Call& call, View first);

// Inputs or targets, in any of the forms of Call::inputs. :: and () stand for none.
data::Side read_data_side(Call& call, Views given, std::string_view name);
// The rest of the arguments: (inputs;targets?).
data::Dataset read_dataset(Call& call, Reader& arguments);

}  // namespace kiln::api
