/** The formats in which events are written to a topic, a channel or a webhook, and read back. */
@NullMarked
package io.pgreflex.format;

import org.jspecify.annotations.NullMarked;
