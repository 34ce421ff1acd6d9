heddle_add_folders(card presets backplane workstation soc)
