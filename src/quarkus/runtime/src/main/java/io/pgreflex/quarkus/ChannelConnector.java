package io.pgreflex.quarkus;

import io.pgreflex.reaction.channel.ChannelRegistry;
import io.smallrye.reactive.messaging.connector.InboundConnector;
import jakarta.inject.Singleton;
import java.util.concurrent.Flow;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.spi.Connector;
import org.eclipse.microprofile.reactive.messaging.spi.ConnectorFactory;

/**
 * Feeds a project's incoming channels from reactions of kind {@code channel}. Without Reactive
 * Messaging nothing asks for it, and Quarkus leaves it out.
 */
@Singleton
@Connector("pgreflex")
public final class ChannelConnector implements InboundConnector {
  @Override
  public Flow.Publisher<? extends Message<?>> getPublisher(Config channel) {
    return ChannelRegistry.publisher(
        channel.getValue(ConnectorFactory.CHANNEL_NAME_ATTRIBUTE, String.class));
  }
}
