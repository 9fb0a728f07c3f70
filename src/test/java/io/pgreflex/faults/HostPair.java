package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Two hosts on one config. One that is ended is replaced at once, and nobody waits for it. */
final class HostPair implements AutoCloseable {
  private final Supplier<HostProcess> launcher;
  private final List<HostProcess> running = new ArrayList<>();
  private final List<HostProcess> ended = new ArrayList<>();

  HostPair(Supplier<HostProcess> launcher) {
    this.launcher = launcher;
    fill();
  }

  synchronized void kill() {
    HostProcess host = active();
    host.kill();
    retire(host);
    fill();
  }

  synchronized void terminate() {
    HostProcess host = active();
    Eventually.holds(host::readiness);
    assertThat(host.terminate().exitCode()).as(host.output()).isZero();
    retire(host);
    fill();
  }

  synchronized void freeze(Runnable meanwhile) {
    HostProcess host = active();
    host.pause();
    try {
      meanwhile.run();
    } finally {
      host.resume();
    }
  }

  /** Both are killed, since a standby on the old config would undo the edit. */
  synchronized void restartAround(Runnable edit) {
    requireAlive();
    for (HostProcess host : List.copyOf(running)) {
      host.kill();
      retire(host);
    }
    edit.run();
    fill();
  }

  /** No fault may end a host by itself. */
  synchronized void requireAlive() {
    running.forEach(host -> assertThat(ProcessHandle.of(host.pid())).as(host::output).isPresent());
  }

  /** All that was printed by the running hosts, and by those that ended since the last call. */
  synchronized List<String> takeOutput() {
    List<String> lines = new ArrayList<>();
    ended.forEach(host -> lines.addAll(host.output().lines().toList()));
    ended.clear();
    running.forEach(host -> lines.addAll(host.output().lines().toList()));
    return lines;
  }

  @Override
  public synchronized void close() {
    running.forEach(HostProcess::close);
  }

  /** The one that has logged a change last, or else the older. */
  private HostProcess active() {
    requireAlive();
    HostProcess younger = running.get(1);
    String output = younger.output();
    return output.lastIndexOf("seen ") > output.lastIndexOf("stands by") ? younger : running.get(0);
  }

  private void retire(HostProcess host) {
    running.remove(host);
    ended.add(host);
  }

  private void fill() {
    while (running.size() < 2) {
      running.add(launcher.get());
    }
  }
}
