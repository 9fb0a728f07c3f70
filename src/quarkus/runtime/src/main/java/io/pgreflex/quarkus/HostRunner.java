package io.pgreflex.quarkus;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import java.util.Optional;

/** What Quarkus runs, from the moment that the user's beans exist until just before they go. */
interface HostRunner {
  void start();

  /** Empty while it starts, and in dev mode after a failure. */
  Optional<Host> host();

  /** The config as it was last found right, if it ever was. */
  Optional<HostConfig> config();

  /** Drains, and returns the fault that ended it early, if one did. */
  Optional<Fault> stop();
}
