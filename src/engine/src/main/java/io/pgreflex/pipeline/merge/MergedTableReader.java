package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TableReader;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads each table of a merge from its own member. A chunk keeps that member's position. */
record MergedTableReader(List<ReadAhead> members) implements TableReader {
  /** The member whose table this is. */
  ReadAhead memberOf(Relation table) {
    return members.stream()
        .filter(member -> member.feed().equals(table.feed()))
        .findAny()
        .orElseThrow();
  }

  @Override
  public String order(Relation table) {
    return of(table).order(table);
  }

  @Override
  public long expectedRows(Relation table) {
    return of(table).expectedRows(table);
  }

  @Override
  public TableChunk readRange(
      Request request, KeyRange range, int limit, @Nullable Consumer<KeyRange> foresee) {
    return renamed(request, of(request.table()).readRange(request, range, limit, foresee));
  }

  @Override
  public TableChunk checksum(
      Request request, @Nullable List<String> after, int limit, String hash) {
    return renamed(request, of(request.table()).checksum(request, after, limit, hash));
  }

  @Override
  public TableChunk readKeys(Request request, List<List<String>> keys) {
    return renamed(request, of(request.table()).readKeys(request, keys));
  }

  @Override
  public TableChunk findKeys(Request request, List<List<String>> keys) {
    return renamed(request, of(request.table()).findKeys(request, keys));
  }

  @Override
  public void readAll(Request request, Consumer<TableChunk> parts) {
    of(request.table()).readAll(request, part -> parts.accept(renamed(request, part)));
  }

  @Override
  public Set<List<String>> inRange(Relation table, KeyRange range, Collection<List<String>> keys) {
    return of(table).inRange(table, range, keys);
  }

  @Override
  public boolean isResting() {
    return members.stream().anyMatch(member -> member.capture().reader().isResting());
  }

  private TableReader of(Relation table) {
    return memberOf(table).capture().reader();
  }

  private TableChunk renamed(Request request, TableChunk own) {
    Relation table = memberOf(request.table()).rename(own.table());
    return new TableChunk(
        table, own.order(), own.snapshot(), own.position(), own.rows(), own.rest(), own.more());
  }
}
