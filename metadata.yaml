metadataSpecVersion: "1.0"
data:
  name: Workday RaaS
  definitionId: 34395b80-1d02-4a60-84b7-e25a1b2a3b6c
  connectorType: source
  connectorSubtype: api
  releaseStage: custom
  license: MIT
  githubIssueLabel: source-workday-raas
  dockerImageTag: 0.2.0
  # Nothing is published, so these are a local name and a reserved address.
  dockerRepository: localhost/source-workday-raas
  documentationUrl: https://example.com/source-workday-raas
