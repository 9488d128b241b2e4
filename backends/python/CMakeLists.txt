dt_add_profiles(profiles/*.yaml)
