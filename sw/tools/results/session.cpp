#include "sw/tools/results/session.hpp"

#include "heddle/results/plugin.hpp"
#include "models/support/sm_shape.hpp"
#include "sw/compiler/client/settings.hpp"
#include "sw/tools/results/energy.hpp"
#include "sw/tools/results/recorder.hpp"

namespace heddle {

Session::Session(RunOptions options) : options_(std::move(options)) {
  if (!options_.folder.empty()) folder_ = RunFolder(options_.folder).claim_process();
  add_standard_policies(context_.policies);
  for (const std::string& plugin : options_.plugins) load_plugin(plugin, context_.policies);
  for (const auto& [key, text, origin] : options_.settings) context_.config.set(key, text, origin);
  context_.mode = options_.fast ? Mode::fast : Mode::timed;

  const SmShape shape{context_.config};
  const unsigned levels = shape.priority_levels;
  const compiler::Settings compiler =
      compiler::declare_settings(context_.config, levels, shape.registers);
  context_.config.require(compiler.priority_levels <= levels,
                          {"compiler.priority_levels", "sm.priority_levels"},
                          "the compiler cannot use more levels than the SM has");
  context_.config.integer("runtime.buffer_padding", 0, {0, 1 << 20}, "bytes",
                          "Room behind each VRAM buffer and local argument, for overruns");
  declare_energy(context_.config);
}

Session::~Session() = default;

std::string Session::setting(const std::string& key) const {
  return to_string(context_.config.parameters().at(key).value);
}

void Session::check_settings() {
  context_.policies.declare_all(context_.config, context_.counters);
  context_.config.refuse_unknown_keys();
}

void Session::begin(const Card& card) {
  check_settings();
  std::unique_ptr<Journal> journal;
  if (folder_) {
    journal = std::make_unique<Journal>(context_.config, context_.counters, card.memory_figures(),
                                        context_.tracer, options_, *folder_);
  }
  recorder_ = std::make_unique<Recorder>(sc_core::sc_gen_unique_name("recorder"),
                                         std::move(journal), options_.progress);
  context_.observers.push_back(recorder_.get());
}

void Session::name_module(std::uint64_t base, std::span<const std::byte> elf) {
  recorder_->name_module(base, {reinterpret_cast<const char*>(elf.data()), elf.size()});
}

void Session::name_launch(std::uint64_t tag, std::string kernel) {
  recorder_->name_launch(tag, std::move(kernel));
}

void Session::pause() { recorder_->clear_progress(); }

void Session::finish() { recorder_->finish(); }

}  // namespace heddle
