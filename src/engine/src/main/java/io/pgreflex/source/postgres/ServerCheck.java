package io.pgreflex.source.postgres;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ControlConnection;
import java.util.List;

/** What can be said of a database before any of its tables is chosen. */
public final class ServerCheck {
  private ServerCheck() {}

  /** What would keep every source from working here. */
  public static List<Fault> faults(ControlConnection control) {
    return SourceRequirements.ofServer(control);
  }

  public static boolean mayTrack(String schema) {
    return !CaptureScope.OWN_SCHEMAS.contains(schema);
  }
}
