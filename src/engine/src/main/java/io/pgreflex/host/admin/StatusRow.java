package io.pgreflex.host.admin;

import io.pgreflex.fault.MissedChangesMark;
import org.jspecify.annotations.Nullable;

/**
 * The status of one source, query or reaction. A figure that does not apply is null.
 *
 * @param lagSeconds the age of the oldest change that it has not finished with
 */
public record StatusRow(
    String kind,
    String id,
    String source,
    String state,
    @Nullable Double lagSeconds,
    @Nullable Long retainedWalBytes,
    @Nullable Long backlogEvents,
    @Nullable Long backlogBytes,
    @Nullable Long deadLetters,
    @Nullable MissedChangesMark missedChanges,
    String detail,
    String lastError) {}
