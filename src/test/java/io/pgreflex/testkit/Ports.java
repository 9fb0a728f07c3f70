package io.pgreflex.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Ports for servers that stop and start again. */
public final class Ports {
  // Below the range that the system lends to clients, which could take a port during a restart.
  private static final int FIRST = 15_000;
  private static final int COUNT = 15_000;

  private Ports() {}

  public static int free() {
    while (true) {
      int port = FIRST + ThreadLocalRandom.current().nextInt(COUNT);
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException taken) {
        // Try another.
      }
    }
  }
}
