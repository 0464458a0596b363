<settings>
  <mirrors>
    <mirror>
      <!-- Apicurio's POMs name other repositories; nothing may come from those. -->
      <id>central-only</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file:///nonexistent</url>
    </mirror>
  </mirrors>
</settings>
