package io.pgreflex.web.api;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.pgreflex.event.Event;
import io.pgreflex.event.RowJson;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.monitor.ResultPage;
import io.pgreflex.host.monitor.ResultSubscription;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import io.smallrye.mutiny.Multi;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.sse.OutboundSseEvent;
import jakarta.ws.rs.sse.Sse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Queries, with their results and their changes. */
@MountedAt(ConsolePaths.API + "/queries")
@Tag(name = "Queries")
public class QueriesResource extends RunningEntryResource {
  private static final Duration TICK = Duration.ofMillis(100);
  // A comment every 15 s keeps proxies from closing a quiet stream, and detects a lost client.
  private static final int TICKS_PER_COMMENT = 150;

  record ResultRow(
      String id,
      @JsonRawValue @Schema(type = SchemaType.OBJECT, implementation = Object.class)
          String values) {}

  /** {@code next} is what to pass as {@code after}, or null at the end. */
  record Result(List<ResultRow> rows, long total, @Nullable String next) {}

  public QueriesResource(Admin admin) {
    super(admin, DefinitionCategory.QUERY);
  }

  @GET
  @Path("{id}/result")
  @Operation(summary = "Show a page of its current result")
  public Result result(
      @RestPath String id,
      @RestQuery @Nullable String after,
      @RestQuery @DefaultValue("100") int limit) {
    ResultPage page = admin.monitor().result(require(id).id(), after, limit);
    var rows =
        page.rows().stream()
            .map(row -> new ResultRow(row.id(), RowJson.of(page.shape(), row.values())));
    return new Result(rows.toList(), page.total(), page.next());
  }

  @GET
  @Path("{id}/changes")
  @Produces(MediaType.SERVER_SENT_EVENTS)
  @APIResponse(
      responseCode = "200",
      description = "The data of each change",
      content = @Content(schema = @Schema(implementation = ChangeJson.class)))
  @Operation(
      summary = "Follow its changes from now on, as the server-sent events open, change and cut")
  public Multi<OutboundSseEvent> changes(@RestPath String id, @Context Sse sse) {
    ResultSubscription changes = admin.monitor().changes(require(id).id());
    // Ticks are dropped while the client lags, so its changes pile up until the subscription ends.
    Multi<OutboundSseEvent> live =
        Multi.createFrom()
            .ticks()
            .every(TICK)
            .onOverflow()
            .drop()
            .onItem()
            .transformToMultiAndConcatenate(tick -> poll(changes, tick, sse))
            .onFailure(Fault.class)
            .recoverWithItem(cut -> event(sse, "cut", ApiSupport.Problem.of((Fault) cut)));
    return Multi.createBy()
        .concatenating()
        .streams(Multi.createFrom().item(event(sse, "open", Map.of("query", id))), live)
        .onTermination()
        .invoke(changes::close);
  }

  private static Multi<OutboundSseEvent> poll(ResultSubscription changes, long tick, Sse sse) {
    List<Event> events = changes.poll();
    if (events.isEmpty() && tick % TICKS_PER_COMMENT == 0) {
      return Multi.createFrom().item(sse.newEventBuilder().comment("alive").build());
    }
    return Multi.createFrom().iterable(events).map(it -> event(sse, "change", ChangeJson.of(it)));
  }

  private static OutboundSseEvent event(Sse sse, String name, Object data) {
    return sse.newEventBuilder().name(name).data(ResponseBodies.json(data)).build();
  }
}
