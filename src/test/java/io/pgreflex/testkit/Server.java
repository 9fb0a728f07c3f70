package io.pgreflex.testkit;

/** The machinery under {@link Postgres}: one cluster whose superuser "postgres" is trusted. */
interface Server {
  /** Starts it, at first and after a stop, on the same port. */
  void start() throws Exception;

  /** A crash skips the shutdown checkpoint, as a power cut does. */
  void stop(boolean crash) throws Exception;

  /** Writes a file, readable only by the server, in the data directory. */
  void write(String name, String content) throws Exception;

  void discard() throws Exception;

  String host();

  int port();
}
