/** The admin API. It only translates between HTTP and {@link io.pgreflex.host.Admin}. */
@NullMarked
package io.pgreflex.web.api;

import org.jspecify.annotations.NullMarked;
