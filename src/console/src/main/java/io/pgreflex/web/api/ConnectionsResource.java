package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.web.ConsolePaths;
import io.pgreflex.web.MountedAt;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** Databases under a name, for sources and reactions to share. */
@MountedAt(ConsolePaths.API + "/connections")
@Tag(name = "Connections")
public class ConnectionsResource extends DefinitionResource {
  public ConnectionsResource(Admin admin) {
    super(admin, DefinitionCategory.CONNECTION);
  }
}
