package io.pgreflex.kafka;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The one table that maps the Kafka client's exceptions to codes and remedies. */
final class KafkaFailures {
  private record Row(Class<? extends Throwable> type, FailureCode code, String remedy) {
    Row(Class<? extends Throwable> type, FailureCode code) {
      this(type, code, code.remedy());
    }
  }

  private static final String NO_CODEC =
      "A native executable has neither snappy nor zstd, and on the JVM they need a /tmp that allows programs. Have the records compressed with lz4 or gzip.";

  // The first row that fits any exception in the chain of causes counts.
  private static final List<Row> TABLE =
      List.of(
          new Row(LinkageError.class, FailureCode.BAD_SETUP, NO_CODEC),
          new Row(
              RecordTooLargeException.class,
              FailureCode.BAD_DATA,
              "Raise the topic's max.message.bytes, and max.request.size under properties."),
          new Row(
              RecordBatchTooLargeException.class,
              FailureCode.BAD_DATA,
              "Raise the topic's segment.bytes."),
          new Row(
              InvalidTimestampException.class,
              FailureCode.BAD_DATA,
              "Compare the clocks of this host and of the broker."),
          new Row(InvalidRecordException.class, FailureCode.BAD_DATA),
          new Row(UnknownTopicOrPartitionException.class, FailureCode.NO_TOPIC),
          new Row(InvalidTopicException.class, FailureCode.NO_TOPIC),
          new Row(TopicAuthorizationException.class, FailureCode.TOPIC_FORBIDDEN),
          new Row(
              AuthorizationException.class,
              FailureCode.NO_PRIVILEGE,
              FailureCode.TOPIC_FORBIDDEN.remedy()),
          new Row(
              AuthenticationException.class,
              FailureCode.LOGIN_REFUSED,
              "Check the sasl and ssl settings under properties."),
          new Row(RetriableException.class, FailureCode.UNAVAILABLE));

  private KafkaFailures() {}

  static Fault fault(Throwable failure, String problem) {
    for (Row row : TABLE) {
      if (ExceptionUtils.indexOfType(failure, row.type()) >= 0) {
        return new Fault(row.code(), problem, row.remedy());
      }
    }
    return Fault.setup(problem, "Check bootstrapServers and properties.");
  }
}
