package io.pgreflex.bench.driver;

import java.io.IOException;

/** A redis-server of its own. The ids of a stream's entries tell when they arrived. */
final class Valkey implements AutoCloseable {
  private final int port = Stage.freePort();
  private final Process server =
      new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start();

  Valkey() throws IOException {}

  Pgreflex sender() {
    return Pgreflex.stock("valkey", this::await).with("BENCH_URL", "redis://127.0.0.1:" + port);
  }

  @Override
  public void close() {
    server.destroy();
  }

  private Outcome await(Running running, Stage stage, Written written) throws Exception {
    running.await("the last entry", () -> ask("XLEN orders") == written.rows());
    long millis = ask("XREVRANGE orders + - COUNT 1") - ask("XRANGE orders - + COUNT 1");
    return Outcome.ofRate(written.rows() * 1e3 / millis);
  }

  /** The first number in the answer. */
  private long ask(String command) throws Exception {
    Object[] words = ("redis-cli -p " + port + " " + command).split(" ");
    return Child.find("(\\d+)", Child.run(words));
  }
}
