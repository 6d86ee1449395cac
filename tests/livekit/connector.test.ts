import { answeringModule, connectorSuite } from '../support/connector-suite.js';
import { moduleSpec, open } from '../support/targets.js';

connectorSuite(() => open(moduleSpec(answeringModule)));
