package io.pgreflex.testkit;

import java.util.concurrent.Callable;

/** Keeps checked exceptions out of the fixtures' signatures. */
public final class Unchecked {
  /** Work that may throw anything. */
  public interface Work {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static void run(Work work) {
    var unused =
        get(
            () -> {
              work.run();
              return true;
            });
  }

  public static <T> T get(Callable<T> work) {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }
}
