package io.pgreflex.quarkus;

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

/**
 * Has Quarkus dev mode compile a source once it is saved, where it would wait for an HTTP request.
 * Only dev mode loads this service, and it outlives each restart of the application.
 */
public final class Recompiler implements HotReplacementSetup {
  private static final Logger LOG = Logger.getLogger(Recompiler.class);
  private static final Pattern ANY_NAME = Pattern.compile(".*");
  private static final int MAX_DEPTH = 30;

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "pgreflex-recompiler"));
  private Map<File, String> seen = Map.of();

  @Override
  public void setupHotDeployment(HotReplacementContext context) {
    var unused =
        timer.scheduleWithFixedDelay(
            () -> scan(context), 0, FileVersions.POLL_MS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private void scan(HotReplacementContext context) {
    // This is set up before the first start, which a scan must not overtake.
    if (!HostLifecycle.hasBooted() && context.getDeploymentProblem() == null) {
      return;
    }
    List<Path> folders = new ArrayList<>(context.getSourcesDir());
    folders.addAll(context.getResourcesDir());
    Map<File, String> files = FileVersions.versions(folders, ANY_NAME, MAX_DEPTH);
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
