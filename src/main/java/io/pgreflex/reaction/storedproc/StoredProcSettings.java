package io.pgreflex.reaction.storedproc;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Subscription;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.Target;
import io.pgreflex.template.Route;
import io.vertx.core.Context;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code storedproc-postgres}.
 *
 * @param atLeastOnce runs each call outside any transaction, for procedures that commit themselves
 */
public record StoredProcSettings(
    @JsonUnwrapped ConnectionSettings connection,
    @Nullable Integer commandTimeoutMs,
    @Nullable String checkpointSchema,
    @Nullable Integer maxConnections,
    @Nullable Boolean atLeastOnce,
    @Nullable Route defaultTemplate,
    Map<String, Route> routes)
    implements ReactionSettings {

  @Override
  public Reaction create(Context context) {
    if (defaultTemplate == null && routes.isEmpty()) {
      throw new BadSetting("There is nothing to call. Give a defaultTemplate, or routes.");
    }
    Subscription subscription = context.subscription();
    return new StoredProc(
        subscription.id(),
        new Target(
            connection,
            new Target.Options(
                commandTimeoutMs,
                checkpointSchema,
                maxConnections,
                subscription.ignoresOwnWrites())),
        new Calls(defaultTemplate, routes, subscription),
        Boolean.TRUE.equals(atLeastOnce));
  }
}
