package io.pgreflex.reaction.table;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.reaction.TargetDatabase;
import io.pgreflex.reaction.table.KeptTableNames.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps tables equal to the source tables or query results that the reaction follows. */
final class KeptTableReaction implements Reaction {
  final TargetDatabase target;
  final KeptTableNames naming;
  final boolean backfills;

  /** The tables of sources that take changes. A lane fits them, and its sinks write them. */
  final Map<Name, Mirror> mirrors = new ConcurrentHashMap<>();

  private final String id;
  private final boolean adopts;
  private final Map<Name, Relation> kept = new ConcurrentHashMap<>();

  KeptTableReaction(
      String id,
      ConnectionSettings database,
      TargetDatabase.Options options,
      KeptTableNames naming,
      boolean backfills,
      boolean adopts) {
    this.id = id;
    this.target =
        new TargetDatabase(database, options, () -> kept.keySet().stream().map(Name::sql).toList());
    this.naming = naming;
    this.backfills = backfills;
    this.adopts = adopts;
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    if (kept.isEmpty() && naming.from() != null) {
      throw Fault.config(
          "from names " + naming.from() + ", which the source does not track.",
          "Correct it, or add it to the source's tables.");
    }
    return target.open(owner, connection -> new KeptTableWriter(this, connection, owner));
  }

  @Override
  public boolean keepsTables() {
    return true;
  }

  @Override
  public Optional<KeptTables> keptTables(CheckpointOwner owner) {
    return Optional.of(new Mirrors(this, owner));
  }

  @Override
  public void check(Relation followed) {
    if (nameOf(followed) != null && followed.isQuery()) {
      ColumnNames.check(followed);
    }
  }

  @Override
  public boolean takes(Relation followed) {
    return naming.of(followed) != null;
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public List<Fault> diagnose() {
    return target.diagnose(session -> diagnosis(session).errors());
  }

  @Override
  public List<Fault> risks() {
    List<Fault> risks = new ArrayList<>();
    var unused =
        target.diagnose(
            session -> {
              risks.addAll(diagnosis(session).risks());
              return List.of();
            });
    return risks;
  }

  @Override
  public List<Finding> examine(SourceTables followed) {
    return followed.tables().stream()
        .filter(table -> backfills && takes(table.shape()))
        .flatMap(
            table ->
                Stream.ofNullable(table.flaw())
                    .map(
                        flaw ->
                            table.listed()
                                ? Finding.error(flaw)
                                : Finding.warning(
                                    flaw.in("It leaves out " + table.shape().label()))))
        .toList();
  }

  @Override
  public void forget(String source, String origin) {
    target.forget(source, id, origin);
  }

  @Override
  public boolean mirrors() {
    return true;
  }

  @Override
  public boolean takesNetChanges() {
    return true;
  }

  @Override
  public boolean backfillsByDefault() {
    return true;
  }

  TableClaims claims(Session session, CheckpointOwner owner) {
    return new TableClaims(session, target.ownedTables(), owner, adopts);
  }

  private TargetDiagnosis diagnosis(Session session) {
    return new TargetDiagnosis(session, target.ownedTables(), kept, adopts);
  }

  /** Null if the relation's rows are not kept. */
  @Nullable Name nameOf(Relation followed) {
    Name name = naming.of(followed);
    if (name == null) {
      return null;
    }
    Relation other = kept.putIfAbsent(name.truncated(), followed);
    if (other != null && !other.isSameTable(followed)) {
      throw Fault.config(
          "Both %s and %s would be kept in %s."
              .formatted(other.label(), followed.label(), name.truncated()),
          naming.table() == null
              ? "Keep them with two reactions, and give each a table or a schema of its own."
              : "Choose one with from, or leave out table so that each has its own.");
    }
    return name;
  }
}
