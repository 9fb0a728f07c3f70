package io.pgreflex.testkit;

import java.nio.file.Path;

/** The machinery under {@link TestPostgres}: one cluster whose superuser "postgres" is trusted. */
interface ServerProcess {
  /** Starts it, at first and after a stop, on the same port. */
  void start() throws Exception;

  /** A crash skips the shutdown checkpoint, as a power cut does. */
  void stop(boolean crash) throws Exception;

  /** Writes a file, readable only by the server, in the data directory. */
  void write(String name, String content) throws Exception;

  /** Packs the data directory of the stopped server into a tar file. */
  void pack(Path archive) throws Exception;

  /** Replaces the data directory of the stopped server. */
  void unpack(Path archive) throws Exception;

  /** The host and the port by which another such server reaches this one, as in a conninfo. */
  String addressForPeers();

  void discard() throws Exception;

  String host();

  int port();
}
