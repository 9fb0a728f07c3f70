package io.pgreflex.quarkus;

import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.host.config.HostConfig;
import io.quarkus.arc.Arc;
import io.quarkus.arc.InstanceHandle;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The application's handlers, by the names that a config calls them. */
public final class HandlerBeans {
  private final Map<String, List<String>> beanIds;
  // A bean of dependent scope would otherwise be made anew for each reaction.
  private final Map<String, InstanceHandle<Object>> instances = new ConcurrentHashMap<>();

  HandlerBeans(Map<String, List<String>> beanIds) {
    this.beanIds = new TreeMap<>(beanIds);
  }

  /** Refuses an unknown name before any slot is made, where the pipeline would only wait. */
  void requireAll(HostConfig config) {
    config.reactions().forEach(reaction -> reaction.settings().handlers().forEach(this::find));
  }

  List<String> names() {
    return List.copyOf(beanIds.keySet());
  }

  Object find(String name) {
    List<String> found = beanIds.getOrDefault(name, List.of());
    if (found.size() > 1) {
      throw Fault.config(
          "More than one handler is called " + name + ".", "Tell them apart with @Named.");
    }
    if (found.isEmpty()) {
      throw Fault.config(
          "No handler is called %s. %s".formatted(name, SpellingHints.hint(name, beanIds.keySet())),
          "A handler is an @ApplicationScoped class that implements Handler, in a project made by"
              + " pgreflex init, and runs in that project's jar.");
    }
    try {
      return instances
          .computeIfAbsent(found.get(0), id -> Arc.container().instance(Arc.container().bean(id)))
          .get();
    } catch (RuntimeException e) {
      throw Fault.config("The handler %s cannot be created: %s".formatted(name, e), "");
    }
  }

  /** The container itself destroys only the beans that are not of dependent scope. */
  void destroy() {
    instances.values().forEach(InstanceHandle::close);
  }
}
