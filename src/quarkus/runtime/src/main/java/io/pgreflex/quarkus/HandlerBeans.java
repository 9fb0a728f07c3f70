package io.pgreflex.quarkus;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Handler;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.reaction.handler.ApplicationDatabase;
import io.pgreflex.reaction.handler.ApplicationHandler;
import io.pgreflex.reaction.handler.OnChangeMethod;
import io.quarkus.arc.Arc;
import io.quarkus.arc.InstanceHandle;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The application's handlers and annotated methods, by the names that a config calls them. */
public final class HandlerBeans {
  private final Map<String, List<String>> beanIds;
  private final Set<String> transactional;
  private final Map<String, OnChangeMethod> methods = new TreeMap<>();
  private final Map<String, String> beansOfMethods = new HashMap<>();

  // A bean of dependent scope would otherwise be made anew for each reaction.
  private final Map<String, InstanceHandle<Object>> instances = new ConcurrentHashMap<>();

  /** See {@link HandlerRecorder#handlers}. */
  HandlerBeans(
      Map<String, List<String>> beanIds,
      Map<String, Class<?>> withMethods,
      Set<String> transactional) {
    this.beanIds = new TreeMap<>(beanIds);
    this.transactional = transactional;
    withMethods.forEach(
        (bean, type) -> {
          for (OnChangeMethod method : OnChangeMethod.allOf(type)) {
            methods.put(method.id(), method);
            beansOfMethods.put(method.id(), bean);
          }
        });
  }

  /** Refuses an unknown name before any slot is made, where the pipeline would only wait. */
  void requireAll(HostConfig config) {
    config.reactions().forEach(reaction -> reaction.settings().handlers().forEach(this::find));
  }

  List<String> names() {
    return List.copyOf(beanIds.keySet());
  }

  List<OnChangeMethod> methods() {
    return List.copyOf(methods.values());
  }

  ApplicationHandler find(String name) {
    ApplicationDatabase jta =
        transactional.contains(name) ? Arc.container().instance(JtaDatabase.class).get() : null;
    OnChangeMethod method = methods.get(name);
    if (method != null) {
      ReactiveDatabase reactive =
          method.signature().connectionIndex() < 0
              ? null
              : Arc.container().instance(ReactiveDatabase.class).get();
      return new ApplicationHandler(
          handlerOf(method, reactive), reactive != null ? reactive : jta, method);
    }
    List<String> found = beanIds.getOrDefault(name, List.of());
    if (found.size() > 1) {
      throw Fault.config(
          "More than one handler is called " + name + ".", "Tell them apart with @Named.");
    }
    if (found.isEmpty()) {
      throw Fault.config(
          "No handler is called %s. %s".formatted(name, SpellingHints.hint(name, beanIds.keySet())),
          "A handler is an @ApplicationScoped class that implements Handler, in a project made by pgreflex init, and runs in that project's jar.");
    }
    return new ApplicationHandler((Handler) instance(name, found.get(0)), jta, null);
  }

  /** The container itself destroys only the beans that are not of dependent scope. */
  void destroy() {
    instances.values().forEach(InstanceHandle::close);
  }

  private Handler handlerOf(OnChangeMethod annotated, @Nullable ReactiveDatabase reactive) {
    Object bean = instance(annotated.id(), requireNonNull(beansOfMethods.get(annotated.id())));
    Method method = annotated.method();
    method.setAccessible(true);
    int connection = annotated.signature().connectionIndex();
    return annotated.handler(
        arguments ->
            RequestScope.around(
                () -> {
                  if (reactive != null) {
                    arguments[connection] =
                        reactive.connection(method.getParameterTypes()[connection]);
                  }
                  try {
                    AsyncResults.awaitAny(method.invoke(bean, arguments));
                  } catch (InvocationTargetException e) {
                    throw ExceptionUtils.asRuntimeException(e.getTargetException());
                  }
                }));
  }

  private Object instance(String name, String beanId) {
    try {
      return instances
          .computeIfAbsent(beanId, id -> Arc.container().instance(Arc.container().bean(id)))
          .get();
    } catch (RuntimeException e) {
      throw Fault.config("The handler %s cannot be created: %s".formatted(name, e), "");
    }
  }
}
