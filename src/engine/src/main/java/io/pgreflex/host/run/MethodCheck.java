package io.pgreflex.host.run;

import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.fault.SpellingHints;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.HostConfig.ConfiguredReaction;
import io.pgreflex.host.config.QueryPlans;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.postgres.TableName;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.reaction.handler.OnChangeMethod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds an application's methods against their tables at each start, where a pipeline would only
 * wait for a mismatch to go.
 */
public final class MethodCheck {
  private final HostConfig config;
  private final Map<String, SourceTables> described = new HashMap<>();

  private MethodCheck(HostConfig config) {
    this.config = config;
  }

  /** Throws the first mismatch. A database that is down is left to its pipeline. */
  public static void run(HostConfig config, List<OnChangeMethod> methods) {
    MethodCheck check = new MethodCheck(config);
    for (OnChangeMethod method : methods) {
      try {
        config.reaction(method.id()).ifPresent(reaction -> check.examine(method, reaction));
      } catch (Fault e) {
        if (e.kind() == Fault.Kind.OUTAGE) {
          return;
        }
        throw e;
      }
    }
  }

  private void examine(OnChangeMethod method, ConfiguredReaction configured) {
    QuerySettings query =
        config.queries().stream()
            .filter(each -> configured.options().queries().contains(each.id()))
            .findAny()
            .orElse(null);
    SourceTables tables =
        (query == null ? configured.options().sources() : query.sourceIds())
            .stream()
                .map(
                    id ->
                        described.computeIfAbsent(
                            id, any -> config.source(id).orElseThrow().source().describe()))
                .reduce(SourceTables.NONE, SourceTables::plus);
    try {
      if (query == null) {
        requireTracked(method, tables);
        for (Finding finding : configured.reaction().examine(tables)) {
          throw Fault.config(finding.problem(), finding.remedy());
        }
        QueryPlans.check(configured.reaction(), tables.shapes(), () -> tables);
      } else {
        Query compiled = tables.compile(query);
        tables.requireReadable(compiled);
        configured.reaction().check(compiled.result());
      }
    } catch (Fault e) {
      throw e.in(method.toString());
    }
  }

  private static void requireTracked(OnChangeMethod method, SourceTables tables) {
    List<String> tracked =
        tables.shapes().stream()
            .map(shape -> new TableName(shape.schema(), shape.name()).toString())
            .toList();
    for (String table : method.settings().table()) {
      String name = TableName.parse(table, "table").toString();
      if (!tracked.contains(name)) {
        throw Fault.config(
            "Its source does not track " + name + ".", SpellingHints.hint(name, tracked));
      }
    }
  }
}
