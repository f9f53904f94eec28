// Catches Ctrl-C for as long as it lives. The C API has no way to ask q whether it has come.
#pragma once

namespace kiln::api {

class InterruptCatcher {
 public:
  // Several may live at once, on any threads. The last to go puts the host's handler back.
  InterruptCatcher();
  ~InterruptCatcher();
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;

  bool has_caught() const;

 private:
  unsigned caught_before_;
};

}  // namespace kiln::api
