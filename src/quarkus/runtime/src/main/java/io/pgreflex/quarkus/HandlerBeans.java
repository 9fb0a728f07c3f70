package io.pgreflex.quarkus;

import io.pgreflex.api.Handler;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.reaction.handler.HandlerSettings;
import static java.util.Objects.requireNonNullElse;

import io.quarkus.arc.Unremovable;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** The user's handlers. That they are injected here keeps Quarkus from removing them as unused. */
@Singleton
@Unremovable
public final class HandlerBeans {
  private final Map<String, List<Instance.Handle<Handler>>> byName = new TreeMap<>();

  public HandlerBeans(@Any Instance<Handler> handlers) {
    for (Instance.Handle<Handler> handle : handlers.handles()) {
      byName.computeIfAbsent(name(handle.getBean()), name -> new ArrayList<>()).add(handle);
    }
  }

  /** Refuses an unknown name before any slot is made, where the pipeline would only wait. */
  static void requireAll(HostConfig config) {
    for (ReactionSettings code : config.code()) {
      if (code instanceof HandlerSettings settings) {
        find(settings.handler());
      }
    }
  }

  public static List<String> names() {
    return List.copyOf(CDI.current().select(HandlerBeans.class).get().byName.keySet());
  }

  public static Object find(String name) {
    return CDI.current().select(HandlerBeans.class).get().named(name);
  }

  private Handler named(String name) {
    List<Instance.Handle<Handler>> found = byName.getOrDefault(name, List.of());
    if (found.size() > 1) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "More than one handler is called " + name + ".",
          "Tell them apart with @Named.");
    }
    if (found.isEmpty()) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "No handler is called %s. %s".formatted(name, SpellingHints.hint(name, byName.keySet())),
          "A handler is an @ApplicationScoped class that implements Handler, in a project made by"
              + " pgreflex init, and runs in that project's jar.");
    }
    return found.get(0).get();
  }

  private static String name(Bean<?> bean) {
    return requireNonNullElse(
        bean.getName(), StringUtils.uncapitalize(bean.getBeanClass().getSimpleName()));
  }
}
