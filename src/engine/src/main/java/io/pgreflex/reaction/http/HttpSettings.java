package io.pgreflex.reaction.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.api.Destination;
import io.pgreflex.api.Secret;
import io.pgreflex.event.Hash;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.format.EventFormat;
import io.pgreflex.format.FormatSettings;
import io.pgreflex.format.WebhookSigner;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.FormChoice.Widget;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.template.RouteEntries;
import io.pgreflex.template.Routes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code http}.
 *
 * @param allowedUrls the URLs that a request may go to besides {@code baseUrl}, each with all below
 *     it
 * @param signingSecret one Standard Webhooks secret, or several with spaces between
 * @param batchSize the most events in one request
 */
@FormChoice(order = 2, title = "Webhook", summary = "POST it as JSON")
@KindName("http")
public record HttpSettings(
    @Input(label = "URL", placeholder = "https://example.com/hook", widget = Widget.URL)
        @Destination
        String baseUrl,
    @Destination List<String> allowedUrls,
    @Secret @Nullable String token,
    Map<String, String> headers,
    @Input(label = "Signing secret", placeholder = "Optional: whsec_…") @Secret
        @Nullable String signingSecret,
    @Nullable Path sslRootCert,
    @Nullable Integer timeoutMs,
    @Nullable Integer batchSize,
    @JsonUnwrapped FormatSettings formatting,
    @Nullable Changes defaultTemplate,
    Map<String, Changes> routes)
    implements ReactionSettings {
  private static final int MAX_BATCH = 10_000;

  /** The request for each kind of change. */
  public record Changes(
      @Nullable Entry added,
      @Nullable Entry updated,
      @Nullable Entry deleted,
      @Nullable Entry truncated)
      implements RouteEntries<Entry> {}

  /**
   * The url, the body and the headers' values are templates.
   *
   * @param skip true for the entry that is written as empty text
   */
  public record Entry(
      @Nullable String url,
      @Nullable Method method,
      @Nullable String body,
      Map<String, String> headers,
      @JsonIgnore @Nullable Boolean skip) {
    /** The entry that is written as empty text. Such changes are not sent. */
    public static final Entry EMPTY = new Entry(null, null, null, Map.of(), true);

    /** Only empty text may stand in place of the keys. */
    public static Entry of(String text) {
      if (!text.isBlank()) {
        throw new BadSetting("Give url, method, headers or body here, or \"\" to send nothing.");
      }
      return EMPTY;
    }
  }

  /** The methods of a request. */
  public enum Method {
    POST,
    PUT,
    PATCH,
    DELETE,
    GET
  }

  public HttpSettings {
    BadSetting.requireBetween(timeoutMs, 1, Integer.MAX_VALUE, "timeoutMs");
    BadSetting.requireBetween(batchSize, 1, MAX_BATCH, "batchSize");
  }

  @Override
  public Reaction create(Context context) {
    var urls = new WebhookUrls(baseUrl, allowedUrls);
    var plain = RequestTemplate.of(new Entry(null, null, null, Map.of(), null), urls, List.of());
    Routes<RequestTemplate> routed =
        Routes.ofEntries(
            defaultTemplate,
            routes,
            context.options().queries(),
            context.options().sources(),
            (entry, path) ->
                entry.equals(Entry.EMPTY) ? null : RequestTemplate.of(entry, urls, path));
    var signer = new WebhookSigner(signingSecret);
    EventFormat format = formatting.create(signer);
    var configured = new HeaderTemplates(token, headers);
    return new HttpReaction(
        new RequestFactory(routed, plain, format, urls, configured, new ReasonRedactor(this)),
        new WebhookClient(ReactionSettings.timeout(timeoutMs), sslRootCert, signer),
        requireNonNullElse(batchSize, 1));
  }

  @Override
  public ReactionTarget target() {
    List<String> paths =
        entries()
            .flatMap(entry -> Stream.ofNullable(entry.url()))
            .map(ReactionTarget::withoutSecrets)
            .distinct()
            .sorted()
            .toList();
    return ReactionTarget.of(Hash.hex(ReactionTarget.withoutSecrets(baseUrl)), paths);
  }

  /** The entries of the default template and of all routes. */
  Stream<Entry> entries() {
    return Stream.concat(Stream.of(defaultTemplate), routes.values().stream())
        .filter(Objects::nonNull)
        .flatMap(r -> Stream.of(r.added(), r.updated(), r.deleted(), r.truncated()))
        .filter(Objects::nonNull);
  }

  public static final class Provider implements KindProvider {}
}
