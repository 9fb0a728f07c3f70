package io.pgreflex.quarkus;

import io.quarkus.runtime.annotations.Recorder;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Carries the handlers that the build has found into the running application. */
@Recorder
public class HandlerRecorder {
  /**
   * @param beanIds by each name, the ids of the beans that have it
   */
  public Supplier<HandlerBeans> handlers(Map<String, List<String>> beanIds) {
    return () -> new HandlerBeans(beanIds);
  }
}
