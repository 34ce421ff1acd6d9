#include "heddle/presets/presets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>

#include "heddle/support/config.hpp"
#include "models/support/spelling.hpp"
#include "platforms/presets/preset_files.hpp"
#include "platforms/presets/toml_file.hpp"

namespace heddle {
namespace {

namespace fs = std::filesystem;

constexpr unsigned longest_chain = 32;

std::string text_of(const std::string& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  throw ConfigError(fmt::format("{}: {} takes one number, word or boolean", origin_of(node), key));
}

void flatten(const toml::table& table, const std::string& prefix, std::vector<Setting>& settings) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    if (const toml::table* inner = node.as_table()) {
      flatten(*inner, key + ".", settings);
    } else {
      settings.push_back({key, text_of(key, node), origin_of(node)});
    }
  }
}

/// Removes a top-level key that is no parameter of the model.
Setting take(std::vector<Setting>& settings, const std::string& key) {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  if (found == settings.end()) return {};
  Setting taken = *found;
  settings.erase(found);
  return taken;
}

void refuse_stray_and_repeated_keys(const std::vector<Setting>& settings) {
  std::map<std::string, std::string> origins;
  for (const auto& [key, text, origin] : settings) {
    if (key.ends_with(".extends")) {
      throw ConfigError(origin + ": extends must stand above the first [table]");
    }
    const std::string known = nearest(key, {"extends", "description"});
    if (key.find('.') == std::string::npos && lower_case(key).starts_with(known.substr(0, 3))) {
      throw ConfigError(
          fmt::format("{}: unknown key '{}'; the nearest is '{}'", origin, key, known));
    }
    // TOML tells "sm.count" in quotes from count under [sm]; to the model they are one key.
    if (const auto [first, is_new] = origins.emplace(key, origin); !is_new) {
      throw ConfigError(fmt::format("{}: {} is also set at {}", origin, key, first->second));
    }
  }
}

/// `wanted.text` is a preset's name, or a path that starts from `folder`.
Gpu load(const Setting& wanted, const fs::path& folder, unsigned depth) {
  const std::string where = wanted.origin.empty() ? "" : wanted.origin + ": ";
  if (depth > longest_chain) {
    throw ConfigError(fmt::format("{}files extend each other in a circle, or over {} deep", where,
                                  longest_chain));
  }
  const auto presets = preset_files();
  const auto preset = presets.find(lower_case(wanted.text) + ".toml");
  const bool is_preset = preset != presets.end();
  const fs::path path = is_preset ? fs::path(preset->first) : folder / wanted.text;
  if (!is_preset && !fs::exists(path)) {
    throw ConfigError(fmt::format("{}'{}' is neither a file nor a preset; presets: {}", where,
                                  path.string(), fmt::join(preset_names(), ", ")));
  }

  std::vector<Setting> own;
  flatten(
      is_preset ? parse_toml(preset->second, "preset " + path.stem().string()) : read_toml(path),
      "", own);
  if (own.empty()) throw ConfigError(fmt::format("{}{} sets nothing", where, path.string()));
  const Setting parent = take(own, "extends");
  const Setting description = take(own, "description");
  refuse_stray_and_repeated_keys(own);

  Gpu gpu = parent.key.empty() ? Gpu{} : load(parent, path.parent_path(), depth + 1);
  gpu.name = path.stem();
  gpu.description = description.text;
  gpu.settings.insert(gpu.settings.end(), own.begin(), own.end());
  return gpu;
}

}  // namespace

void Gpu::apply_to(Config& config) const {
  for (const auto& [key, text, origin] : settings) {
    if (!key.starts_with("compiler.")) config.set(key, text, origin);
  }
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const auto& file : preset_files()) names.push_back(fs::path(file.first).stem());
  return names;
}

Gpu load_gpu(const std::string& preset_or_file) { return load({.text = preset_or_file}, {}, 0); }

Setting parse_setting(const std::string& assignment, const std::string& origin) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw ConfigError(fmt::format("{} takes KEY=VALUE, not '{}'", origin, assignment));
  }
  return {boost::trim_copy(assignment.substr(0, equals)),
          boost::trim_copy(assignment.substr(equals + 1)), origin};
}

}  // namespace heddle
