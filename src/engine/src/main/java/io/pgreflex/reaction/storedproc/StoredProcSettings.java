package io.pgreflex.reaction.storedproc;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.FormChoice.Widget;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.TargetDatabase;
import io.pgreflex.template.Route;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code storedproc-postgres}.
 *
 * @param atLeastOnce runs each call outside any transaction, for procedures that commit themselves
 */
@FormChoice(order = 5, title = "Procedure", summary = "CALL it, exactly once")
@KindName("storedproc-postgres")
public record StoredProcSettings(
    @JsonUnwrapped ConnectionSettings connection,
    @Nullable Integer commandTimeoutMs,
    @Nullable String checkpointSchema,
    @Nullable Integer maxConnections,
    @Nullable Boolean atLeastOnce,
    @Input(label = "Statements", widget = Widget.STATEMENTS) @Nullable Route defaultTemplate,
    Map<String, Route> routes)
    implements ReactionSettings {
  private static final Pattern ROUTINE =
      Pattern.compile("(?i)(?:CALL|SELECT|INTO|UPDATE|FROM)\\s+([\\w.\"]+)");

  @Override
  public Reaction create(Context context) {
    if (defaultTemplate == null && routes.isEmpty()) {
      throw new BadSetting("There is nothing to call. Give a defaultTemplate, or routes.");
    }
    ReactionOptions options = context.options();
    return new StoredProcReaction(
        options.id(),
        new TargetDatabase(
            connection,
            new TargetDatabase.Options(
                commandTimeoutMs, checkpointSchema, maxConnections, options.ignoresOwnWrites())),
        new ProcedureCalls(defaultTemplate, routes, options),
        Boolean.TRUE.equals(atLeastOnce));
  }

  @Override
  public ReactionTarget target() {
    var calls = ROUTINE.matcher(defaultTemplate + " " + routes.values()).results();
    return ReactionTarget.of(
        connection.address(), calls.map(call -> call.group(1)).distinct().sorted().toList());
  }

  public static final class Provider implements KindProvider {}
}
