package io.pgreflex.trace;

import io.pgreflex.event.Event;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;

/**
 * What the spans of a delivery need to know of its lane.
 *
 * @param replays whether the events are dead letters, whose commits are long past
 * @param onHostClock takes a commit time to this host's clock
 * @param isDone whether an event's delivery stands, though a later event has failed
 * @param errorType names the kind of a failure, without any of its text
 */
public record TracedReaction(
    String id,
    boolean replays,
    LongUnaryOperator onHostClock,
    Predicate<Event> isDone,
    Function<Throwable, String> errorType) {}
