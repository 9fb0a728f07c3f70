package io.pgreflex.quarkus.deployment;

import io.pgreflex.api.AsyncHandler;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.MethodEntries;
import io.pgreflex.reaction.handler.OnChangeMethod;
import jakarta.transaction.Transactional;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Collects an application's handlers and annotated methods at build time, and refuses those that
 * cannot work.
 */
public final class HandlerDiscovery {
  private static final Logger LOG = Logger.getLogger(HandlerDiscovery.class);
  private static final Set<Transactional.TxType> JOINS =
      Set.of(Transactional.TxType.REQUIRED, Transactional.TxType.MANDATORY);

  /**
   * The application's datasources.
   *
   * @param jdbc whether the default one is PostgreSQL through JDBC, and calls can share its
   *     transactions
   * @param hasOtherJdbc whether there is a further one, which could not join the same transaction
   * @param reactive whether the reactive PostgreSQL client is there
   */
  public record Datasources(boolean jdbc, boolean hasOtherJdbc, boolean reactive) {}

  final Map<String, List<String>> beanIds = new HashMap<>();
  final Map<String, Class<?>> withMethods = new HashMap<>();
  final Set<String> transactional = new HashSet<>();
  private final Map<String, OnChangeMethod> methods = new HashMap<>();
  private final Datasources datasources;

  HandlerDiscovery(Datasources datasources) {
    this.datasources = datasources;
  }

  void addHandler(String beanId, String known, Class<?> type) {
    beanIds.computeIfAbsent(known, any -> new ArrayList<>()).add(beanId);
    if (datasources.jdbc
        && !datasources.hasOtherJdbc
        && !AsyncHandler.class.isAssignableFrom(type)
        && Stream.of(type.getMethods())
            .anyMatch(method -> isCallOfHandler(method) && joins(type, method))) {
      transactional.add(known);
    }
  }

  /** Throws a fault for a method that is wrong. */
  void addMethods(String beanId, Class<?> type) {
    withMethods.put(beanId, type);
    for (OnChangeMethod method : OnChangeMethod.allOf(type)) {
      var unused = MethodEntries.labels(method);
      OnChangeMethod twin = methods.put(method.id(), method);
      if (twin != null || beanIds.containsKey(method.id())) {
        throw Fault.config(
            "%s: Another method or handler has the id %s.".formatted(method, method.id()),
            "Give the newer one its own, as in @OnChange(id = \"...\").");
      }
      chooseTransaction(method);
    }
  }

  private void chooseTransaction(OnChangeMethod annotated) {
    Method method = annotated.method();
    boolean isTransactional = annotation(annotated.bean(), method).isPresent();
    if (annotated.signature().connectionIndex() >= 0) {
      require(
          annotated,
          datasources.reactive,
          "It takes a connection, and the application has no pool for one.",
          "Add the extension quarkus-reactive-pg-client.");
      require(
          annotated,
          !isTransactional,
          "Its connection is in a transaction already, which JTA is no part of.",
          "Remove @Transactional.");
    } else if (datasources.jdbc && joins(annotated.bean(), method)) {
      require(
          annotated,
          method.getReturnType() == void.class,
          "A JTA transaction does not follow its work to other threads.",
          "Let it return void, or take a SqlConnection in place of @Transactional.");
      transactional.add(annotated.id());
    } else if (isTransactional) {
      LOG.warnf(
          "%s is called at least once, and not exactly once. That needs a plain @Transactional, PostgreSQL as the default JDBC datasource, and no multitenancy in Hibernate.",
          annotated);
    }
  }

  private static void require(OnChangeMethod method, boolean holds, String problem, String remedy) {
    if (!holds) {
      throw Fault.config(method + ": " + problem, remedy);
    }
  }

  private static boolean isCallOfHandler(Method method) {
    return !method.isDefault() && Set.of("handle", "transform").contains(method.getName());
  }

  /** A time-out of its own needs a transaction of its own. */
  private static boolean joins(Class<?> bean, Method method) {
    return annotation(bean, method).filter(found -> JOINS.contains(found.value())).isPresent()
        && Stream.of(method, bean)
            .flatMap(HandlerDiscovery::annotations)
            .noneMatch(
                each -> each.annotationType().getSimpleName().equals("TransactionConfiguration"));
  }

  private static Optional<Transactional> annotation(Class<?> bean, Method method) {
    return Stream.of(method, bean)
        .flatMap(HandlerDiscovery::annotations)
        .filter(Transactional.class::isInstance)
        .map(Transactional.class::cast)
        .findFirst();
  }

  /** With those of its stereotypes. */
  private static Stream<Annotation> annotations(AnnotatedElement element) {
    Annotation[] own = element.getAnnotations();
    return Stream.concat(
        Stream.of(own),
        Stream.of(own).flatMap(each -> Stream.of(each.annotationType().getAnnotations())));
  }
}
