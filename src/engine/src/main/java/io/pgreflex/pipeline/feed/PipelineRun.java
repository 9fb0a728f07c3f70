package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.lane.ReactionState;
import io.pgreflex.pipeline.query.EnumLabels;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.QueryFault;
import io.pgreflex.store.BacklogConnection;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.StateStore;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One run of an ordered source, from the saved state until a fault or a stop. */
final class PipelineRun implements AutoCloseable {
  private final PipelineEntries entries;
  private boolean narrowed;
  private final StateStore store;
  private final Source source;
  private final AtomicReference<@Nullable RunningPipeline> running;
  private @Nullable Capture capture;
  private @Nullable BacklogConnection backlogs;

  /** The run sets {@code running} while the source streams, so that another thread can drain it. */
  PipelineRun(
      PipelineEntries entries,
      StateStore store,
      Source source,
      AtomicReference<@Nullable RunningPipeline> running) {
    this.running = running;
    this.entries = entries;
    this.store = store;
    this.source = source;
    entries.fitCheck.use(source);
  }

  /** Returns whether the source has ended, rather than been drained. */
  boolean perform() {
    RunContext context = open();
    QueryCatchUp catchUp = new QueryCatchUp(entries, context);
    Optional<Position> target = catchUp.target();
    if (target.isPresent()) {
      try {
        if (!stream(context, catchUp.savedQueries(), target.get())) {
          return false;
        }
      } catch (QueryFault e) {
        catchUp.failed(e.query(), e.fault());
        throw e;
      }
      context = open();
    }
    return stream(context, new QueryStarter(entries, context).start(), Position.END);
  }

  @Override
  public void close() {
    if (capture != null) {
      capture.close();
      capture = null;
    }
    if (backlogs != null) {
      backlogs.close();
    }
  }

  private RunContext open() {
    close();
    SavedSource.LeaseTerm term = store.source().takeOver();
    entries.unsaved.tookOver(term);
    BacklogConnection fenced = store.backlogConnection(term);
    backlogs = fenced;
    if (term.bookmark() == null) {
      entries.fitCheck.refuseAny();
      entries.reactions.forEach(reaction -> reaction.setStateIsNew(true));
    }
    Capture opened = source.open(term.bookmark(), term.resync());
    capture = opened;
    String origin = entries.plan.identity().origin();
    RunContext context =
        new RunContext(entries.plan.id(), term, origin, store, fenced, opened, entries.clock);
    EnumLabels.update(store.queries(), opened);
    StartRecorder recorder = new StartRecorder(entries, context);
    narrowed = recorder.narrowsSource();
    store.transaction(
        () -> {
          entries.unsaved.markIfUnknown(term, opened, store);
          recorder.run();
          if (term.bookmark() == null) {
            entries.unsaved.markIfStateIsLost(opened, store);
          }
        });
    if (term.resync()) {
      entries.reactions.forEach(reaction -> reaction.setGapAccepted(true));
    }
    return context;
  }

  private boolean stream(RunContext context, List<LiveQuery> queries, Position until) {
    context
        .capture()
        .follow(queries.stream().flatMap(each -> each.query().tables().stream()).toList());
    Set<String> streamed = new HashSet<>(Set.of(context.source()));
    queries.forEach(query -> streamed.add(query.id()));
    for (ReactionState each : entries.reactions) {
      each.setRepeatable(!narrowed && streamed.containsAll(each.planned().feeds()));
    }
    try (RunningPipeline next = new RunningPipeline(entries, context, queries, until)) {
      running.set(next);
      entries.unsaved.delivers(context.term().epoch());
      return next.perform(source.verifyEvery());
    } catch (Fault e) {
      if (e.code() == FailureCode.STREAM_UNREADABLE) {
        store.source().setGap(e.problem());
      }
      throw e;
    } finally {
      running.set(null);
      entries.loaded.closeChanged();
    }
  }
}
