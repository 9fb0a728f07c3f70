package io.pgreflex.reaction.http;

import static io.pgreflex.reaction.http.RawReceiver.withBody;
import static io.pgreflex.testkit.Samples.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.testkit.Samples;
import io.pgreflex.value.ExactJson;
import io.vertx.core.net.NetSocket;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpAnswersTest {
  private static final String OK = withBody("200 OK", "");

  private final RawReceiver receiver = new RawReceiver();
  private final String keys = "kind: http, timeoutMs: 10000, baseUrl: '" + receiver.url() + "'";

  @AfterEach
  void closeReceiver() {
    receiver.close();
  }

  @Test
  void aSuccessCountsWhateverItsHeaders() throws Exception {
    for (String header :
        List.of("X: " + "x".repeat(20_000), "X: " + "x".repeat(2 << 20), "Not a name: x")) {
      receiver.answer("HTTP/1.1 200 OK\r\n" + header + "\r\nContent-Length: 0\r\n\r\n");
      deliverTwo();
    }
  }

  @Test
  void interimAnswersAreSkipped() throws Exception {
    for (String status : List.of("100 Continue", "102 Processing", "103 Early Hints", "199 New")) {
      receiver.answer(("HTTP/1.1 " + status + "\r\nX: y\r\n\r\n").repeat(2) + OK);
      deliverTwo();
    }
    receiver.answer("HTTP/1.1 102 Processing\r\n\r\n" + withBody("422 No", ""));
    assertThatThrownBy(this::deliverTwo).isInstanceOf(Rejection.class).hasMessageContaining("422");
  }

  @Test
  void aSuccessCountsThoughItsBodyBreaksOffOrStallsOrNeverEnds() throws Exception {
    String begun = "HTTP/1.1 200 OK\r\nContent-Length: 999999999999\r\n\r\nx";
    receiver.answer((request, socket) -> socket.write(begun).onComplete(sent -> socket.close()));
    deliverTwo();
    receiver.answer(begun);
    deliverTwo();
    receiver.answer((request, socket) -> writeWithoutEnd(socket, begun));
    deliverTwo();
  }

  @Test
  void anAnswerThatBreaksOffBeforeItsBodyOrIsNoHttpIsAnOutage() {
    for (String text :
        List.of("HTTP/1.1 102 Processing\r\n\r\n", "HTTP/1.1 200 OK\r\nX: y\r\n", "+PONG\r\n")) {
      receiver.answer((request, socket) -> socket.write(text).onComplete(sent -> socket.close()));
      assertThatThrownBy(this::deliverTwo).isInstanceOf(PartialWrite.class);
    }
  }

  @Test
  void anErrorWithRetryAfterIsAnOutageEvenIfItsTimeHasCome() {
    for (String when : List.of("0", "0.5", "Sun, 06 Nov 1994 08:49:37 GMT")) {
      receiver.answer(withBody("500 Busy\r\nRetry-After: " + when, ""));
      assertThatThrownBy(this::deliverTwo).isInstanceOf(PartialWrite.class);
    }
  }

  @Test
  void retryAfterIsReadByTheReceiversClock() {
    String dates =
        "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\nRetry-After: Sun, 06 Nov 1994 08:50:07 GMT";
    receiver.answer(withBody("503 Later\r\n" + dates, ""));
    assertThatThrownBy(this::deliverTwo).hasMessageContaining("a pause of 30 s");
  }

  @Test
  void aRefusalGivesTheStartOfTheReceiversReasonOnOneLine() {
    receiver.answer(
        withBody("422 No", "{\"error\":\n\0\33\"größe is missing\"}" + "é ".repeat(99_999)));
    assertThatThrownBy(this::deliverTwo)
        .hasMessageContaining("answered 422: {\"error\": \"größe is missing\"}")
        .satisfies(e -> assertThat(e.getMessage()).hasSizeLessThan(600));
  }

  @Test
  void aReasonThatRepeatsTheRequestShowsNoSecret() {
    String signing = "c2lnbmluZ3NpZ25pbmdzaWduaW5nc2lnbmluZw==";
    String secrets =
        """
        kind: http, baseUrl: '%s/T0/pathword?k=query%%20word', token: 'token/word+1', signingSecret: whsec_%s,
        headers: {X-Key: headerword, X-Pair: 'a=1; b=pairword9'},
        defaultTemplate: {added: {headers: {X-Own: routeword}, body: '{"key": "bodyword7", "note": "{{after.note}}"}'}}"""
            .formatted(receiver.url(), signing);
    for (String besides :
        List.of(
            "",
            "token\\/word\\u002B1 token%2Fword%2b1 token&#x2F;word+1 query word pairword9 pathword "
                + signing)) {
      receiver.answer(
          (request, socket) ->
              socket.write(
                  withBody(
                      "400 No",
                      besides.isEmpty() ? ExactJson.write(request) : "in clear " + besides)));
      assertThatThrownBy(() -> Samples.write(secrets, item(1, "in clear")))
          .hasMessageContaining("in clear")
          .hasMessageNotContainingAny("word", "c2lnbmlu");
    }
  }

  private void deliverTwo() throws Rejection {
    Samples.write(keys, item(1, ""), item(2, ""));
    assertThat(receiver.requests()).isEqualTo(2);
  }

  private static void writeWithoutEnd(NetSocket socket, String text) {
    socket.write(text).onSuccess(sent -> writeWithoutEnd(socket, "x".repeat(1 << 16)));
  }
}
