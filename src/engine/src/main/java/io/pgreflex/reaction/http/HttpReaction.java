package io.pgreflex.reaction.http;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import java.util.List;

/** Sends events to a webhook. */
record HttpReaction(RequestFactory requests, WebhookClient client, int batchSize)
    implements Reaction {
  @Override
  public Sink open(CheckpointOwner owner) {
    requests.routes().warnOfUnusedRoutes();
    return new HttpSink(requests, client, batchSize, client.connect());
  }

  @Override
  public void check(Relation followed) {
    requests.routes().templates(followed).forEach(template -> template.check(followed));
  }

  @Override
  public List<Fault> diagnose() {
    return client.diagnose(requests.urls().base());
  }
}
