package io.pgreflex.reaction.handler;

import io.pgreflex.api.Handler;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.fault.Redactor;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.reaction.TargetDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls a bean or an annotated method. Until the host runs, nothing is known of either. */
final class HandlerReaction implements Reaction {
  private final String name;
  private final ReactionSettings.Context context;
  private final Duration timeout;
  private final AbandonedThreads abandoned;
  private final AtomicReference<Position> suspectUntil = new AtomicReference<>(Position.ORIGIN);
  private final CallSettings callSettings = new CallSettings();
  private volatile @Nullable ApplicationHandler found;
  private @Nullable TargetDatabase target;

  HandlerReaction(String name, ReactionSettings.Context context, Duration timeout) {
    this.name = name;
    this.context = context;
    this.timeout = timeout;
    abandoned = new AbandonedThreads(name);
  }

  ApplicationHandler find() {
    ApplicationHandler known = found;
    if (known == null) {
      Object bean = context.beans().apply(name);
      known =
          bean instanceof Handler plain
              ? new ApplicationHandler(plain, null, null)
              : bean instanceof ApplicationHandler own ? own : null;
      if (known == null) {
        throw Fault.config(
            "No handler is named " + name + ".",
            "Give @Named(\"%s\") to a bean that implements %s."
                .formatted(name, Handler.class.getName()));
      }
      found = known;
    }
    return known;
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    Handler handler = find().handler();
    Function<Handler, Sink> direct =
        each -> new HandlerSink(owner.reaction(), each, timeout, abandoned, Redactor.NONE);
    Function<Handler, Sink> sinkOf =
        each ->
            each instanceof ListSink.ListHandler list
                ? new ListSink(list, direct)
                : direct.apply(each);
    ApplicationDatabase database = find().database();
    return database == null
        ? sinkOf.apply(handler)
        : new TransactionalSink(
            database, target(database).claim(owner), suspectUntil, callSettings, handler, sinkOf);
  }

  @Override
  public Guarantee guarantee() {
    return database().isPresent() ? Guarantee.EXACTLY_ONCE : Guarantee.AT_LEAST_ONCE;
  }

  @Override
  public boolean mayChangeGuarantee() {
    return true;
  }

  @Override
  public void check(Relation followed) {
    method().ifPresent(method -> method.check(followed));
  }

  @Override
  public List<Finding> examine(SourceTables followed) {
    return method().map(method -> method.examine(followed)).orElse(List.of());
  }

  @Override
  public boolean takes(Relation followed) {
    return method().map(method -> method.takes(followed)).orElse(true);
  }

  @Override
  public List<Event> select(List<Event> events) {
    return method().map(method -> method.select(events)).orElse(events);
  }

  @Override
  public Optional<ReactionTarget> targetInCode() {
    return method().map(OnChangeMethod::target);
  }

  @Override
  public List<Fault> diagnose() {
    return database()
        .map(database -> target(database).diagnose(session -> List.of()))
        .orElse(List.of());
  }

  @Override
  public void forget(String source, String origin) {
    database()
        .ifPresent(database -> target(database).forget(source, context.options().id(), origin));
  }

  private synchronized TargetDatabase target(ApplicationDatabase database) {
    if (target == null) {
      target =
          new TargetDatabase(
              database.settings(),
              new TargetDatabase.Options(null, null, null, context.options().ignoresOwnWrites()));
    }
    return target;
  }

  private Optional<ApplicationDatabase> database() {
    return ifKnown().map(ApplicationHandler::database);
  }

  private Optional<OnChangeMethod> method() {
    return ifKnown().map(ApplicationHandler::method);
  }

  private Optional<ApplicationHandler> ifKnown() {
    try {
      return Optional.of(find());
    } catch (Fault reportedByOpen) {
      return Optional.empty();
    }
  }
}
