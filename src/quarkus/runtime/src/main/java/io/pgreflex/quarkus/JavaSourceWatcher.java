package io.pgreflex.quarkus;

import io.quarkus.dev.appstate.ApplicationStateNotification;
import io.quarkus.dev.spi.HotReplacementContext;
import io.quarkus.dev.spi.HotReplacementSetup;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;

/** Makes dev mode compile a source once it is saved. By itself it waits for an HTTP request. */
public final class JavaSourceWatcher implements HotReplacementSetup {
  private static final Logger LOG = Logger.getLogger(JavaSourceWatcher.class);
  private static final Pattern ANY_NAME = Pattern.compile(".*");
  private static final int MAX_DEPTH = 30;

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "pgreflex sources"));
  private Map<File, String> seen = Map.of();

  @Override
  public void setupHotDeployment(HotReplacementContext context) {
    var unused =
        timer.scheduleWithFixedDelay(
            () -> scan(context), 0, FileVersions.POLL.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private void scan(HotReplacementContext context) {
    // A scan must not overtake a start.
    if (ApplicationStateNotification.getState() != ApplicationStateNotification.State.STARTED
        && context.getDeploymentProblem() == null) {
      return;
    }
    List<Path> folders = new ArrayList<>(context.getSourcesDir());
    folders.addAll(context.getResourcesDir());
    Map<File, String> files = FileVersions.of(folders, ANY_NAME, MAX_DEPTH);
    // Quarkus would repeat a compiler's errors at every scan.
    if (!files.equals(seen)) {
      seen = files;
      try {
        context.doScan(true);
      } catch (Exception e) {
        LOG.error("Cannot reload the handlers.", e);
      }
    }
  }
}
