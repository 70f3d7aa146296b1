"""The library's front door: `Run`, and the functions that make, save and open one."""
