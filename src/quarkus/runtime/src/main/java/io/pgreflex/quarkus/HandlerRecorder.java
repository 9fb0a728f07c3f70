package io.pgreflex.quarkus;

import io.quarkus.runtime.annotations.Recorder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Carries the handlers that the build has found into the running application. */
@Recorder
public class HandlerRecorder {
  /**
   * @param beanIds by each name, the ids of the beans that have it
   * @param withMethods by its id, the class of each bean that has annotated methods
   * @param transactional the names of the handlers and methods that join a transaction of the
   *     default datasource
   */
  public Supplier<HandlerBeans> handlers(
      Map<String, List<String>> beanIds,
      Map<String, Class<?>> withMethods,
      Set<String> transactional) {
    return () -> new HandlerBeans(beanIds, withMethods, transactional);
  }
}
