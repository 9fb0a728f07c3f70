package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Operation;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** Hosts in this process that share one handler, named "it", which notes what it is given. */
public final class TestWorkers implements AutoCloseable {
  private final List<Host> hosts = new ArrayList<>();
  private final Queue<Change> handled = new java.util.concurrent.ConcurrentLinkedQueue<>();
  private volatile ChangeHandler behaviour = change -> {};
  private HostConfig config;

  public static HostConfig load(String yaml, Object handler) {
    return HostConfig.load(
        HostProcess.folderWith(yaml).resolve("pgreflex.yaml"), Map.of(), name -> handler);
  }

  /** Returns without waiting for it to be ready. */
  public Host start(String yaml) {
    ChangeHandler handler =
        change -> {
          behaviour.handle(change);
          handled.add(change);
        };
    config = load(yaml, handler);
    Host host = Host.start(config);
    hosts.add(host);
    return host;
  }

  /** That of the host that was started last. */
  public HostConfig config() {
    return config;
  }

  /** What the handler does first. A change counts as handled only if this returns. */
  public void behave(ChangeHandler next) {
    behaviour = next;
  }

  public void refuse(String note) {
    behave(
        change -> {
          if (note(change).equals(note)) {
            throw new IllegalStateException("refusing " + note);
          }
        });
  }

  public List<Change> handled() {
    return List.copyOf(handled);
  }

  /** The column "note" of each change that was handled. */
  public List<String> notes() {
    return handled.stream().map(TestWorkers::note).toList();
  }

  public void awaitNotes(String... notes) {
    Eventually.holds(() -> assertThat(notes()).containsExactly(notes));
  }

  public static String note(Change change) {
    return change.operation() == Operation.TRUNCATE ? "TRUNCATE" : change.row().getString("note");
  }

  public static void awaitReady(Host host) {
    Eventually.holds(() -> assertThat(host.unready()).isEmpty());
  }

  public static void awaitUnready(Host host, String... reasons) {
    Eventually.holds(() -> assertThat(String.join("\n", host.unready())).contains(reasons));
  }

  public void stop(Host host) {
    hosts.remove(host);
    host.close();
  }

  @Override
  public void close() {
    List.copyOf(hosts).forEach(this::stop);
  }
}
