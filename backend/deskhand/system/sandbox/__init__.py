"""Has the operating system confine commands: bubblewrap or Landlock on Linux, Seatbelt on macOS."""
