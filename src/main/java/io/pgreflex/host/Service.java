package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import java.util.List;
import java.util.Optional;

/** What Quarkus runs, from the moment that the user's beans exist until just before they go. */
interface Service {
  void start();

  /** Why it is not ready, or nothing if it is. */
  List<String> unready();

  /** Drains, and returns the fault that ended it early, if one did. */
  Optional<Fault> stop();
}
