/** The reaction {@code http}: events become requests to a webhook. */
@NullMarked
package io.pgreflex.reaction.http;

import org.jspecify.annotations.NullMarked;
