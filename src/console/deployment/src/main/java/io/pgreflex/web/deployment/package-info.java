/** The build steps that add the console and the API to an application. */
@NullMarked
package io.pgreflex.web.deployment;

import org.jspecify.annotations.NullMarked;
