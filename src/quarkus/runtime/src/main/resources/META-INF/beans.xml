<!-- Its presence makes Quarkus find this jar's beans and main class in a user's project. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee"/>
