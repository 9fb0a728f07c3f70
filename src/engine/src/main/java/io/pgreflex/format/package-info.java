/** How an event is written for a consumer outside: a topic, a channel or a webhook. */
@NullMarked
package io.pgreflex.format;

import org.jspecify.annotations.NullMarked;
