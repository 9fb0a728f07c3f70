package io.pgreflex.web.api;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Dead letters. Each call can be narrowed to one reaction or query, to one source, and to ids. */
@MountedAt(ConsolePaths.API + "/dead-letters")
@Tag(name = "Dead letters")
public class DeadLettersResource {
  private static final int MAX_PAGE = 1000;

  /** {@code next} is what to pass as {@code after}, or null at the end. */
  record LetterPage(List<DeadLetterAdmin.Summary> letters, long total, @Nullable Long next) {}

  record Opened(DeadLetterAdmin.Summary letter, ChangeJson event) {}

  record Discarded(long discarded) {}

  private final Admin admin;

  public DeadLettersResource(Admin admin) {
    this.admin = admin;
  }

  @GET
  @Operation(summary = "List a page of them, the oldest first")
  public LetterPage list(
      @RestQuery @Nullable String reaction,
      @RestQuery @Nullable String source,
      @RestQuery long after,
      @RestQuery @DefaultValue("100") int limit) {
    BadSetting.requireBetween(limit, 1, MAX_PAGE, "limit");
    DeadLetterAdmin letters = admin.letters(List.of(), reaction, source);
    List<DeadLetterAdmin.Summary> page = letters.page(after, limit);
    Long next = page.size() < limit ? null : page.get(page.size() - 1).id();
    return new LetterPage(page, letters.count(), next);
  }

  @GET
  @Path("{id}")
  @Operation(summary = "Show one, with its rows")
  public Opened show(@RestPath long id, @RestQuery @Nullable String source) {
    var found = admin.letters(List.of(), null, source).page(id - 1, 1);
    if (found.isEmpty() || found.get(0).id() != id) {
      throw ApiSupport.refusal(
          404, "There is no dead letter " + id + ".", "It may have been replayed or discarded.");
    }
    var event = admin.letters(List.of(id), null, source).events().get(0);
    return new Opened(found.get(0), ChangeJson.of(event));
  }

  @POST
  @Path("replay")
  @Operation(summary = "Try them again, and wait up to 30 s for the outcome")
  public DeadLetterAdmin.Outcome replay(
      @RestQuery List<Long> id,
      @RestQuery @Nullable String reaction,
      @RestQuery @Nullable String source,
      @RestQuery boolean force,
      @RestQuery boolean confirm) {
    ApiSupport.requireConfirmed(
        confirm || !force, "A forced replay can undo later changes of the same key.");
    return admin.letters(id, reaction, source).replay(force);
  }

  @POST
  @Path("discard")
  @Operation(summary = "Delete them. Those that only wait behind another are kept unless named")
  public Discarded discard(
      @RestQuery List<Long> id,
      @RestQuery @Nullable String reaction,
      @RestQuery @Nullable String source,
      @RestQuery boolean confirm) {
    DeadLetterAdmin letters = admin.letters(id, reaction, source);
    ApiSupport.requireConfirmed(
        confirm,
        "This deletes up to " + letters.count() + " dead letters, which are then never delivered.");
    return new Discarded(letters.discard());
  }
}
