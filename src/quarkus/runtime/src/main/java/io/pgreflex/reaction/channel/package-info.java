/** The reaction {@code channel}: events become messages on a Reactive Messaging channel. */
@NullMarked
package io.pgreflex.reaction.channel;

import org.jspecify.annotations.NullMarked;
