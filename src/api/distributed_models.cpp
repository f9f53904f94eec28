#include <sys/mman.h>

#include <fstream>
#include <iomanip>

#include "api/checkpoints/checkpoint.h"
#include "api/distributed_models.h"
#include "nn/kind.h"

namespace kiln::api {
namespace {

// Text that differs whenever the options do. A long list appears as its fingerprint.
std::string option_as_text(View value) {
  constexpr int64_t longest_list = 16;
  if (const auto string = value.string()) return *string;
  if (const auto symbols = value.symbols()) return joined(*symbols, " ");
  if (const auto flag = value.boolean()) return *flag ? "1b" : "0b";
  std::vector<std::string> parts;
  if (value.is_dictionary() || value.is_table()) {
    return option_as_text(value.keys()) + "!" + option_as_text(value.values());
  }
  if (value.is_general_list()) {
    for (const View item : k::Items(value)) parts.push_back(option_as_text(item));
    const std::string whole = joined(parts, ";");
    return value.count() > longest_list ? text('#', train::fingerprint(whole))
                                        : text('(', whole, ')');
  }
  if (const auto numbers = value.count() <= longest_list ? value.numbers() : std::nullopt) {
    for (const double number : *numbers) parts.push_back(text(std::setprecision(15), number));
    return joined(parts, " ");
  }
  if (!value.is_simple_list()) return k::describe(value);
  return text('#', train::fingerprint({static_cast<const char*>(value.data()),
                                       value.count() * k::item_size(value.type())}));
}

}  // namespace

void add_option_lines(std::vector<std::string>& lines, const std::string& owner,
                      const args::Signature& signature, const args::Options& options) {
  for (const args::Field& field : signature.fields()) {
    if (!field.applies(options)) continue;
    lines.push_back(text(owner, field.name, " ", option_as_text(field.write(options))));
  }
}

void agree_on_model(train::World& world, const train::Model& model) {
  if (world.is_alone()) return;
  std::vector<std::string> lines;
  for (const nn::ModulePointer& root : {model.module, model.loss.module}) {
    for (const nn::Node& node : root->nodes()) {
      const nn::Kind& kind = node.module->kind();
      const std::string name = text(kind.name, node.path.empty() ? "" : " at ", node.path);
      lines.push_back(name);
      add_option_lines(lines, name + " with ", kind.signature, node.module->options());
    }
  }
  const optim::Rule& rule = model.optimizer->rule();
  for (const optim::Group& group : model.optimizer->groups) {
    add_option_lines(lines, text(rule.name, " with "), rule.signature, group.options);
  }
  add_option_lines(lines, "", model.train.signature(), model.train.settings);
  world.agree("the model", lines);
}

void resume_from_leader(Call& call, train::World& world, const std::optional<io::Path>& checkpoint,
                        train::Model& model) {
  const bool has_file = world.leads() && checkpoint && std::filesystem::exists(*checkpoint);
  std::string bytes;
  if (has_file) restore_model(call, *checkpoint, model);
  if (has_file && !world.is_alone()) {
    const io::InputFile file(*checkpoint);
    bytes.resize(file.size());
    file.read(0, bytes.data(), bytes.size());
  }
  bytes = world.leaders("the checkpoint", std::move(bytes));
  if (world.leads() || bytes.empty()) return;
  // A file in memory, which needs no disk and cannot be left behind.
  const io::Descriptor copy(memfd_create("checkpoint", MFD_CLOEXEC));
  const io::Path path = text("/proc/self/fd/", copy.number());
  if (!copy.is_open() || !(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    io::fail_system("hold", "rank 0's checkpoint");
  }
  restore_model(call, path, model);
}

}  // namespace kiln::api
