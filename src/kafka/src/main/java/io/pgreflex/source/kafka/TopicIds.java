package io.pgreflex.source.kafka;

import static io.pgreflex.kafka.KafkaClientSettings.WAIT;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;

/** Asks the broker for the ids of a source's topics, which a consumer does not tell. */
record TopicIds(KafkaSource source, Admin admin) implements AutoCloseable {
  /** Describes the topics that exist, by name. */
  Map<String, TopicDescription> describe() {
    var options = new DescribeTopicsOptions().timeoutMs((int) WAIT.toMillis());
    Map<String, TopicDescription> topics = new HashMap<>();
    for (var answer : admin.describeTopics(source.topics(), options).topicNameValues().entrySet()) {
      try {
        // The client first asks for the brokers, and ignores the option's time-out in that.
        topics.put(answer.getKey(), answer.getValue().get(WAIT.toMillis(), TimeUnit.MILLISECONDS));
      } catch (TimeoutException e) {
        throw source.client().unanswered();
      } catch (ExecutionException e) {
        Fault fault = source.client().fault(e);
        if (fault.code() != FailureCode.NO_TOPIC) {
          throw fault.kind() == Fault.Kind.OUTAGE ? source.client().unanswered() : fault;
        }
      } catch (InterruptedException e) {
        throw Fault.interrupted();
      }
    }
    return topics;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
