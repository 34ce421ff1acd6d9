#pragma once

#include <string>
#include <vector>

namespace heddle {

class Config;

/// One key of the configuration, as the user wrote it.
struct Setting {
  std::string key;
  std::string text;
  std::string origin;  ///< the file and line, or the option
};

/// A preset, or a user's file that extends one.
struct Gpu {
  std::string name;
  std::string description;
  std::vector<Setting> settings;  ///< those that it inherits come first

  /// Leaves out the `compiler.*` keys, which no part of a card reads.
  void apply_to(Config& config) const;
};

std::vector<std::string> preset_names();

/// Loads a preset by name, or a TOML file by path. Throws ConfigError.
Gpu load_gpu(const std::string& preset_or_file);

/// Splits "KEY=VALUE". Throws ConfigError.
Setting parse_setting(const std::string& assignment, const std::string& origin);

}  // namespace heddle
